#include "support/shapes.hpp"

#include <fmt/format.h>

namespace osmdex::test {
namespace {

/// Objects on the lattice, where n1XY lies at (X, Y) and n999 and w999 are missing.
struct ShapeCase {
    const char* name;
    const char* opl;
    const char* wkt; ///< Empty for no shape.
    const char* issue = "";
    const char* kind = "";
};

void expect_shape(const ShapeCase& expected, const std::string& object) {
    SCOPED_TRACE(expected.name);
    const Json document = export_opl(lattice_nodes() + expected.opl + "\n").at(object);
    EXPECT_EQ(document.value("shapeIssue", ""), expected.issue);
    EXPECT_EQ(document.value("geometryKind", ""), expected.kind);
    const bool located = *expected.wkt != '\0';
    ASSERT_EQ(document.contains("shape"), located) << document;
    ASSERT_EQ(document.contains("centroid"), located) << document;
    if (located) {
        EXPECT_TRUE(same_shape(document.at("shape"), expected.wkt));
        EXPECT_TRUE(well_formed(document.at("shape")));
        EXPECT_TRUE(has_centroid(document, geos_centroid(document.at("shape"))));
    }
}

TEST(ExportShapes, Ways) {
    const std::vector<ShapeCase> cases = {
        {"line", "w1 Nn100,n110,n111", "LINESTRING(0 0,1 0,1 1)"},
        {"repeated point in a line", "w1 Nn100,n110,n110,n111", "LINESTRING(0 0,1 0,1 1)"},
        {"one node", "w1 Nn112", "POINT(1 2)"},
        {"one node twice", "w1 Nn112,n112", "POINT(1 2)"},
        {"A-B-A has too few nodes for an area", "w1 Tbuilding=yes Nn100,n110,n100", "LINESTRING(0 0,1 0)"},
        {"open building", "w1 Tbuilding=yes Nn100,n110,n111,n101", "LINESTRING(0 0,1 0,1 1,0 1)"},
        {"clockwise ring", "w1 Tbuilding=yes Nn100,n101,n111,n100", "POLYGON((0 0,1 1,0 1,0 0))"},
        {"repeated point in a ring", "w1 Tbuilding=yes Nn100,n110,n110,n111,n100", "POLYGON((0 0,1 0,1 1,0 0))"},
        {"bow tie", "w1 Tbuilding=yes Nn100,n122,n120,n102,n100",
         "MULTIPOLYGON(((0 0,1 1,0 2,0 0)),((2 0,2 2,1 1,2 0)))", "repaired", "polygon"},
        {"spike", "w1 Tbuilding=yes Nn111,n121,n120,n121,n122,n111", "POLYGON((1 1,2 1,2 2,1 1))", "repaired",
         "polygon"},
        {"collinear ring", "w1 Tbuilding=yes Nn100,n110,n120,n100", "LINESTRING(0 0,2 0)", "outline", "polygon"},
        {"missing end", "w1 Nn100,n110,n999", "LINESTRING(0 0,1 0)", "incomplete", "line"},
        {"gap", "w1 Nn100,n110,n999,n130,n140", "MULTILINESTRING((0 0,1 0),(3 0,4 0))", "incomplete", "line"},
        {"gap in a ring", "w1 Tbuilding=yes Nn100,n120,n999,n122,n102,n100", "LINESTRING(2 2,0 2,0 0,2 0)",
         "incomplete", "polygon"},
        {"one node located", "w1 Nn999,n112", "POINT(1 2)", "incomplete", "line"},
        {"nothing located", "w1 Nn998,n999", "", "incomplete", "line"},
    };
    for (const auto& expected : cases) {
        expect_shape(expected, "way/1");
    }
}

TEST(ExportShapes, Relations) {
    const std::string ways = "w1 Nn100,n140,n144\nw2 Nn100,n104,n144\nw3 Nn111,n121,n122,n111\n"
                             "w4 Nn166,n176,n177,n166\nw5 Nn180,n181,n182,n180\nw6 Nn166,n188,n186,n168,n166\n"
                             "w7 Nn190,n191,n999\n";
    const std::vector<ShapeCase> cases = {
        {"ring of two ways with a hole", "r1 Ttype=multipolygon Mw3@inner,w1@outer,w2@outer",
         "POLYGON((0 0,4 0,4 4,0 4,0 0),(1 1,2 1,2 2,1 1))", "", "polygon"},
        {"boundary with a label and a subarea", "r1 Ttype=boundary Mw3@outer,w4@outer,n199@label,r2@subarea\nr2 Mw1@",
         "MULTIPOLYGON(((1 1,2 1,2 2,1 1)),((6 6,7 6,7 7,6 6)))", "", "polygon"},
        {"a good ring and one of no area", "r1 Ttype=multipolygon Mw3@outer,w5@outer", "POLYGON((1 1,2 1,2 2,1 1))",
         "repaired", "polygon"},
        {"open ring", "r1 Ttype=multipolygon Mw1@outer", "LINESTRING(0 0,4 0,4 4)", "outline", "polygon"},
        {"missing member", "r1 Ttype=multipolygon Mw4@outer,w1@outer,w999@outer",
         "GEOMETRYCOLLECTION(POLYGON((6 6,7 6,7 7,6 6)),LINESTRING(0 0,4 0,4 4))", "incomplete", "polygon"},
        {"incomplete comes before outline", "r1 Ttype=multipolygon Mw1@outer,w999@outer", "LINESTRING(0 0,4 0,4 4)",
         "incomplete", "polygon"},
        {"incomplete comes before repaired", "r1 Ttype=multipolygon Mw6@outer,w999@outer",
         "MULTIPOLYGON(((6 6,7 7,6 8,6 6)),((8 6,8 8,7 7,8 6)))", "incomplete", "polygon"},
        {"route", "r1 Ttype=route Mn199@stop,w1@", "GEOMETRYCOLLECTION(POINT(9 9),LINESTRING(0 0,4 0,4 4))", "",
         "other"},
        {"member that is an area", "w8 Tbuilding=yes Nn100,n101,n111,n100\nr1 Ttype=site Mw8@",
         "GEOMETRYCOLLECTION(POLYGON((0 0,1 1,0 1,0 0)))", "", "other"},
        {"incomplete member", "r1 Ttype=route Mw7@", "GEOMETRYCOLLECTION(LINESTRING(9 0,9 1))", "incomplete", "other"},
        {"relations that contain each other", "r1 Mn112@,r2@\nr2 Mn199@,r1@", "GEOMETRYCOLLECTION(POINT(1 2))", "",
         "other"},
        {"nothing located", "r1 Ttype=route Mn999@,w999@", "", "incomplete", "other"},
    };
    for (ShapeCase expected : cases) {
        const std::string opl = ways + expected.opl;
        expected.opl = opl.c_str();
        expect_shape(expected, "relation/1");
    }
}

TEST(ExportShapes, TagsDecideWhetherAClosedWayIsAnArea) {
    std::map<std::string, std::string> types;
    for (const auto& key : split("building building:part landuse amenity leisure area area:highway boundary place shop "
                                 "tourism historic public_transport office military ruins craft golf indoor healthcare "
                                 "emergency disused:shop",
                                 ' ')) {
        types[key + "=any"] = "polygon";
        types[key + "=no"] = "linestring";
    }
    for (const auto& tags :
         split("natural=water man_made=works aeroway=apron highway=services highway=rest_area highway=elevator "
               "waterway=riverbank waterway=dock waterway=boatyard waterway=dam barrier=hedge,area=yes "
               "leisure=track,area=yes railway=station "
               "railway=turntable railway=roundhouse railway=platform power=plant power=substation power=generator "
               "boundary=administrative traffic_calming=island highway=pedestrian,area=yes building=no,shop=bakery",
               ' ')) {
        types[tags] = "polygon";
    }
    for (const auto& tags :
         split("natural=coastline natural=cliff natural=ridge natural=arete natural=tree_row "
               "man_made=cutline man_made=embankment man_made=pipeline aeroway=taxiway "
               "highway=primary,junction=roundabout waterway=river barrier=fence railway=rail "
               "barrier=wall barrier=hedge barrier=city_wall barrier=ditch leisure=track man_made=pier aeroway=runway "
               "highway=service,emergency=yes power=line name=Ring building=yes,area=no area=no,building=yes",
               ' ')) {
        types[tags] = "linestring";
    }
    OplBuilder opl;
    int id = 0;
    for (const auto& [tags, type] : types) {
        opl.add_way(box_ring(0, 0, 1, 1), tags);
    }
    const auto documents = export_opl(opl.str());
    for (const auto& [tags, type] : types) {
        EXPECT_EQ(documents.at(fmt::format("way/{}", ++id)).at("shape").at("type"), type) << tags;
    }
}

TEST(ExportShapes, MeasuresCountEveryRingAndNoGap) {
    const Path shell = box_ring(10, 50, 10.1, 50.1);
    const Path hole = box_ring(10.01, 50.01, 10.02, 50.03);
    OplBuilder opl;
    opl.add_relation({shell, hole}, "type=multipolygon");
    opl.add_relation({shell, hole}, "type=route");
    const auto documents = export_opl(opl.str());
    const double length = geodesic_length_km(shell) + geodesic_length_km(hole);
    EXPECT_TRUE(has_measures(documents.at("relation/1"), length, geodesic_area_km2(shell) - geodesic_area_km2(hole)));
    EXPECT_TRUE(has_measures(documents.at("relation/2"), length, 0));

    const Json broken = export_opl(lattice_nodes() + "w1 Nn100,n110,n999,n130,n140\n").at("way/1");
    EXPECT_TRUE(has_measures(broken, 2 * geodesic_length_km({{0, 0}, {1, 0}}), 0));
}

TEST(ExportShapes, AnEdgeOverTheAntimeridianGoesTheShortWay) {
    const Path line = {{179, 10}, {-177, 10}};
    const Path ring = box_ring(179, 10, -177, 12);
    OplBuilder opl;
    opl.add_way(line);
    opl.add_way(ring, "landuse=forest");
    const auto documents = export_opl(opl.str());
    EXPECT_TRUE(same_shape(documents.at("way/1").at("shape"), "MULTILINESTRING((179 10,180 10),(-180 10,-177 10))"));
    EXPECT_TRUE(has_centroid(documents.at("way/1"), {-179, 10}));
    EXPECT_TRUE(has_measures(documents.at("way/1"), geodesic_length_km(line), 0));
    EXPECT_TRUE(same_shape(documents.at("way/2").at("shape"), "MULTIPOLYGON(((179 10,180 10,180 12,179 12,179 10)),"
                                                              "((-180 10,-177 10,-177 12,-180 12,-180 10)))"));
    EXPECT_TRUE(well_formed(documents.at("way/2").at("shape")));
    EXPECT_TRUE(has_centroid(documents.at("way/2"), {-179, 11}));
    // The cut is no part of the mapped perimeter.
    EXPECT_TRUE(has_measures(documents.at("way/2"), geodesic_length_km(ring), geodesic_area_km2(ring)));
}

TEST(ExportShapes, TheCentroidOfPartsAtBothEndsOfTheMapLiesBetweenThem) {
    OplBuilder opl;
    opl.add_relation({box_ring(177, -18, 180, -16), box_ring(-180, -18, -179, -16)}, "type=multipolygon");
    opl.add_relation({box_ring(-11, 0, -9, 2), box_ring(19, 0, 21, 2)}, "type=multipolygon");
    const auto documents = export_opl(opl.str());
    EXPECT_TRUE(has_centroid(documents.at("relation/1"), {179, -17}));
    EXPECT_FALSE(documents.at("relation/1").contains("shapeIssue"));
    EXPECT_TRUE(has_centroid(documents.at("relation/2"), {5, 1}));
}

} // namespace
} // namespace osmdex::test
